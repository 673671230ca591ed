"""The numbers that teaching needs: fractions, intervals and rough floats, and their wording."""
