package io.pgas.collections.work;

import io.pgas.PgasConfig.Transport;

class MappedWorkQueueTest extends WorkQueueContract {
    MappedWorkQueueTest() {
        super(Transport.SHM);
    }
}
