"""Host arrays that cases pass to a library: values, shapes and layouts."""
