"""What a visitor does on a page."""

from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def fill(page, label, text, nth=0):
    page.get_by_role("textbox", name=label, exact=True).nth(nth).fill(text)


def pick(page, label, *options):
    page.locator(".q-select").filter(has=page.get_by_text(label, exact=True)).locator(
        ".q-select__dropdown-icon"
    ).click()
    for option in options:
        page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("listbox")).to_have_count(0)
