"""SandboxError             a fault of the sandbox, never of the program: 503
├─ BoxLostError          a box ended, or stopped making sense
└─ UnavailableError      this back end cannot be used on this machine
PoolFullError            429
"""


class SandboxError(Exception):
    pass


class BoxLostError(SandboxError):
    pass


class UnavailableError(SandboxError):
    pass


class PoolFullError(Exception):
    pass
