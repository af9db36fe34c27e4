/* Ten thousand symbols, none of them defined. */
__asm__(".data\n"
	".irpc a,0123456789\n.irpc b,0123456789\n.irpc c,0123456789\n.irpc d,0123456789\n"
	".weak absent_\\a\\b\\c\\d\n"
	".quad absent_\\a\\b\\c\\d\n"
	".endr\n.endr\n.endr\n.endr\n"
	".text");
