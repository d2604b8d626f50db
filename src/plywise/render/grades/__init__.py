"""A class's marks as text, as CSV and as pages."""
