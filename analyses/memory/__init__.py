"""What pointers point to, and which accesses may overlap."""
