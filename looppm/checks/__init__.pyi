from .behavior.runner import Behavior, Runner

__all__ = ["Behavior", "Runner"]
