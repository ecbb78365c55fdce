import { testPrograms } from '../lib/model/contract.js';
import { testTaskNetworks } from '../lib/model/downstream/contract.js';

testPrograms({ runtime: 'pytorch', device: 'cpu' });
testTaskNetworks({ runtime: 'pytorch', device: 'cpu' });
