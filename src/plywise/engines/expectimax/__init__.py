"""Searches by depth for games with chance, or whose players are not opposed."""
