"""Time, threads, forks, downloads and lazy loading: what any library needs."""
