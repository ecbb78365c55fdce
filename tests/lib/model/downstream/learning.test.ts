import { testTaskNetworks } from './contract.js';

testTaskNetworks({ runtime: 'tensorflow' });
