"""The refusal of a question file, which says what data it is of."""

from orchestrator.errors import InputError


class RefusedDataError(InputError):
    """A refusal that names its data, so that a stored sweep of the same data can go on without reading it."""

    def __init__(self, cause: InputError, name: str, content_hash: str) -> None:
        super().__init__(cause.message, cause.where, advice=cause.advice)
        self.name = name  # of its data set
        self.content_hash = content_hash
