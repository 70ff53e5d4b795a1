"""What is really on the disk, whatever Pocketleaf says."""


def fill(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def on_disk(folder):
    """Every file's bytes by its path, temporary files too, but not the trash."""
    paths = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
    return {
        name: path.read_bytes() for name, path in paths.items() if not name.startswith(".pocketleaf-trash/")
    }
