"""Walkthroughs: sequences of questions that a shot answers, to present or to print."""

from .step import WalkthroughStep
from .walkthrough import Walkthrough

__all__ = ["Walkthrough", "WalkthroughStep"]
