"""Reading tables as people have them. Import from the submodules; `options` is light."""
