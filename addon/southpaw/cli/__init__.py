"""The `southpaw` command. Only a worker process loads bpy."""
