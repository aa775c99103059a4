"""What a store withstands on one machine. The tests run the same trials at a smaller size."""
