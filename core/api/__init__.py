"""The three custom resources: their types, how they are decoded and checked, and their CRDs."""
