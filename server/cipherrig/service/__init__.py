"""The shared rig: an HTTP API, a queue of jobs, and one worker process for each board."""
