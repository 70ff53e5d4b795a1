"""The screens that change files: the editor, capture, managing, the trash."""
