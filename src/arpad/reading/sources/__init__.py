"""First stage: from a path, a glob, a folder, a URL or an archive to named bytes."""
