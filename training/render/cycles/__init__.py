"""Random scenes for Blender's Cycles."""
