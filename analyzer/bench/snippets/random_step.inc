	state = state * 6364136223846793005U + 1442695040888963407U;
	return (double)(state >> 11) * 0x1p-52 - 1;
