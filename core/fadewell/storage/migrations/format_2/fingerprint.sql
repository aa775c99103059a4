-- The embedder's vector for one fixed sentence, which tells apart two models of one name.
-- A store from format 1 gains it at its next write.
ALTER TABLE store ADD COLUMN fingerprint TEXT;
