import logging

import pytest


class ErrorCollector(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.errors = []

    def emit(self, record):
        _, error, _ = record.exc_info
        self.errors.append(error)


@pytest.fixture(autouse=True)
def logged_errors():
    """The exceptions that a table logged. A test that expects one must remove it from the list."""
    logger = logging.getLogger("poolbook")
    collector = ErrorCollector()
    logger.addHandler(collector)
    yield collector.errors
    logger.removeHandler(collector)
    if collector.errors:
        raise ExceptionGroup("the table logged internal errors", collector.errors)
