# A source's language is set per folder, which is why this one exists.
set_source_files_properties(${codelet_sources} PROPERTIES LANGUAGE CUDA)
lattask_add_kernels(cuda)
