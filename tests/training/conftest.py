from tests.engine.conftest import provider, rig  # noqa: F401
