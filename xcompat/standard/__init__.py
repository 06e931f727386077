"""What the standard defines: names, signatures, dtypes and promotion."""
