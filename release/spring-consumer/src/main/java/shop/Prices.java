package shop;

import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Prices that exist only in the cache, so that a miss shows. */
@Service
class Prices {
    @Cacheable(cacheNames = "prices", sync = true)
    Model.Price of(int product) {
        return Model.price(product, -1);
    }

    @CachePut(cacheNames = "prices", key = "#product")
    Model.Price set(int product, long cents) {
        return Model.price(product, cents);
    }
}
