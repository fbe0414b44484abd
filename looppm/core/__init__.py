"""The pass managers and analysis managers. Nothing here knows any IR."""
