$(call program,distributed,distributed,-ldl)
$(call program,distributed64,distributed,-DINTEGER=long -ldl)
