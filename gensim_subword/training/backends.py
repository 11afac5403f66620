"""Choosing the back end for a job. One for a GPU would be chosen here."""

from .backend import Backend
from .hogwild import HogwildBackend
from .job import Job
from .reproducible import RoundBackend
from .schedule import Schedule
from .staleness import bounded


def backend_for(job: Job) -> Backend:
    if job.settings.reproducible:
        schedule = Schedule.for_rounds(job)
        return RoundBackend(bounded(job, schedule), schedule)
    schedule = Schedule.for_hogwild(job)
    return HogwildBackend(bounded(job, schedule), schedule)
