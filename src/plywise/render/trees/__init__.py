"""A searched tree as text, SVG and Graphviz DOT."""
