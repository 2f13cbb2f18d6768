"""The pages. Whatever a user or a model wrote is shown through `widgets.Text`, and so is never markup."""
