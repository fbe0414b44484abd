"""What pointers point to, and which accesses may overlap."""

from looppm.ir.pointers import AccessType, Footprint, Location, Pointee, Reach, Region, Scope, Tags

__all__ = ["AccessType", "Footprint", "Location", "Pointee", "Reach", "Region", "Scope", "Tags"]
