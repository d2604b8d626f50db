"""Windows' job objects. They do what a process group does elsewhere, which is to end as one."""

from __future__ import annotations

import ctypes
import sys
import weakref
from ctypes import wintypes

assert sys.platform == "win32"

_EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000
_MAY_SET_QUOTA, _MAY_TERMINATE = 0x100, 0x1

_kernel = ctypes.WinDLL("kernel32")
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are wanted."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("others", ctypes.c_uint64 * 15),
    )


class Job:
    """A process and all that it starts. They end when this is closed, or our own process ends."""

    def __init__(self, pid: int) -> None:
        job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        self.close = weakref.finalize(self, _kernel.CloseHandle, job)
        self.close.atexit = False  # Engines are still to be told to quit.
        limits = _Limits(flags=_KILL_ON_CLOSE)
        _kernel.SetInformationJobObject(
            job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        process = wintypes.HANDLE(_kernel.OpenProcess(_MAY_SET_QUOTA | _MAY_TERMINATE, False, pid))
        _kernel.AssignProcessToJobObject(job, process)  # It fails if that has ended already.
        _kernel.CloseHandle(process)
