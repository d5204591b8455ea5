executable('time-network', 'time-network.c', dependencies: core)

programs += {'network': executable('test-network', 'test-network.c', dependencies: support)}
