"""Many games at once by Gumbel search (Danihelka and others, 2022), which suits small budgets."""
