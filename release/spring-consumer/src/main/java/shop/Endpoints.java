package shop;

import io.pgas.collections.GlobalTopic;
import jakarta.servlet.http.HttpSession;
import java.security.Principal;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.session.FindByIndexNameSessionRepository;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** All of it needs a login, by Spring Security's defaults. */
@RestController
class Endpoints {
    private final Prices prices;
    private final GlobalTopic<Model.Sale> sales;
    private final ObjectProvider<FindByIndexNameSessionRepository<?>> sessions;

    Endpoints(
            Prices prices,
            GlobalTopic<Model.Sale> sales,
            ObjectProvider<FindByIndexNameSessionRepository<?>> sessions) {
        this.prices = prices;
        this.sales = sales;
        this.sessions = sessions;
    }

    @GetMapping("/token")
    String token(CsrfToken token) {
        return token.getToken();
    }

    @GetMapping("/sessions")
    String countSessions(Principal user) {
        return "" + sessions.getObject().findByPrincipalName(user.getName()).size();
    }

    /** Changes the cart in place, as code written for a servlet container does. */
    @PostMapping("/carts/{name}/{item}")
    String add(@PathVariable String name, @PathVariable long item, HttpSession session, Principal user) {
        Model.Cart cart = (Model.Cart) session.getAttribute(name);
        if (cart == null) {
            cart = new Model.Cart();
            session.setAttribute(name, cart);
        }
        cart.items.add(item);
        return user.getName() + " " + cart.items.size();
    }

    /** Uses the cache and the session after the shutdown has begun. */
    @PostMapping("/last/{name}")
    String addDuringShutdown(@PathVariable String name, HttpSession session, Principal user)
            throws InterruptedException {
        System.out.println("waiting for the shutdown");
        Shop.CLOSING.await();
        Thread.sleep(200);
        return add(name, prices.of(0).cents(), session, user);
    }

    @GetMapping("/prices/{product}")
    String price(@PathVariable int product) {
        return Long.toString(prices.of(product).cents());
    }

    @PostMapping("/prices/{product}/{cents}")
    String setPrice(@PathVariable int product, @PathVariable long cents) {
        return Long.toString(prices.set(product, cents).cents());
    }

    @PostMapping("/sales/{number}")
    String sell(@PathVariable long number) {
        sales.publish(Model.sale(number));
        return "sold";
    }
}
