$(call program,distributed,distributed,-DINTEGER=int -ldl)
$(call program,distributed64,distributed,-DINTEGER=long -ldl)
