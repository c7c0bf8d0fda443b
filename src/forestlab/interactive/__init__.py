"""Interactive figures. Python renders each as SVG; `browser/` adds the interaction."""
