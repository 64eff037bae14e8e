"""Small documents that use the tables added since the first release, one module for each topic."""

from importlib import import_module
from pkgutil import iter_modules

from ..format import encoded

TOPICS = [module.name for module in iter_modules(__path__)]


def file_of(topic):
    """The bytes of the file that a topic's `document()` gives."""
    return encoded(import_module(f".{topic}", __name__).document())
