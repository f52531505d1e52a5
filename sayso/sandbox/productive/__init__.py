"""A stand-in for Productive's API v2."""

from sayso.sandbox.productive.organisation import Behaviour, Thing
from sayso.sandbox.productive.service import ProductiveSandbox

__all__ = ["Behaviour", "ProductiveSandbox", "Thing"]
