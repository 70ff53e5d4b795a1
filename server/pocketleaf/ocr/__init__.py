"""OCR: Tesseract reads the words in pictures and scanned pages, and a store keeps what it has read."""
