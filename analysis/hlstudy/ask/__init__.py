"""Language models as highlighters and judges. Only `client` calls one, and only `hlstudy ask` imports that."""
