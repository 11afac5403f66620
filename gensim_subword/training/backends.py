"""Choosing the back end for a job. One for a GPU would be chosen here."""

from .backend import Backend
from .hogwild import HogwildBackend
from .job import Job
from .reproducible import RoundBackend
from .schedule import Schedule


def backend_for(job: Job) -> Backend:
    if job.settings.reproducible:
        return RoundBackend(job, Schedule.for_rounds(job))
    return HogwildBackend(job, Schedule.for_hogwild(job))
