$(call program,running,running,-ldl)
