"""Ways to look at nets and step records: pictures, LaTeX, the player, the terminal, notebooks and plots."""
