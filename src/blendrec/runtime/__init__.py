"""The machine that a job runs on: its threads, memory, scheduler and log."""
