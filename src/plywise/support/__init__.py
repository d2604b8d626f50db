"""What any program needs: errors, options, text and stored files. Nothing here knows games."""
