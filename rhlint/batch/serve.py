"""A worker process: takes a job and then entries on standard input, and answers each with a row."""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress

from rhlint import process
from rhlint.batch.checking import RecordChecker
from rhlint.batch.records import Job
from rhlint.catalog import load_rules

# Each would have git read another repository than the record's.
_GIT_LOCATION = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_OBJECT_DIRECTORY")


def serve() -> None:
    process.claim()
    questions, answers = sys.stdin.buffer, os.dup(1)
    os.dup2(2, 1)  # a stray print must not pass for an answer
    for name in _GIT_LOCATION:
        os.environ.pop(name, None)
    run_is_over = suppress(EOFError, OSError, pickle.UnpicklingError)
    with run_is_over, open(answers, "wb") as channel, open(os.devnull, "w") as nowhere:
        job: Job = pickle.load(questions)
        checker = RecordChecker(job)
        load_rules()  # before any record's clock starts
        gc.freeze()  # the collector need not go over the imports again for every few records
        answer: object = "ready"
        while True:
            pickle.dump(answer, channel)
            channel.flush()
            gc.collect(1)  # the last record's trees, while they are still in the processor's cache
            entry = pickle.load(questions)
            # This watchdog is a C thread, so it also ends a hang inside a parser or a regex.
            faulthandler.dump_traceback_later(job.timeout, file=nowhere, exit=True)
            answer = checker.row(entry)
            faulthandler.cancel_dump_traceback_later()
