"""Questions about nets and runs: static checks, statistics, tables of events, and sweeps."""
