"""From running text to words, sentences, paragraphs, chapters and turns."""
