"""Running a subject in a private copy of its project, in a process that cannot outlive ours."""
