/* Nothing is exported, and nothing is mapped after the GNU hash table. */
VERSION { { local: *; }; }
SECTIONS { . = 0x100000; .gnu.hash : { *(.gnu.hash) } . = 0x200000; } INSERT AFTER .hash;
