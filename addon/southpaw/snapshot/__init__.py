"""What `gather` hands to `cook`: frozen numpy records with no bpy object in them."""
